#include "pqEddylineFormulaWidget.h"

#include "Results.h"

#include <pqApplicationCore.h>
#include <pqOutputPort.h>
#include <pqPipelineFilter.h>
#include <pqServerManagerModel.h>
#include <vtkDataObject.h>
#include <vtkPVArrayInformation.h>
#include <vtkPVDataInformation.h>
#include <vtkPVDataSetAttributesInformation.h>
#include <vtkPVXMLElement.h>
#include <vtkSMProperty.h>

#include <QAbstractItemView>
#include <QComboBox>
#include <QFontDatabase>
#include <QGridLayout>
#include <QPlainTextEdit>
#include <QRegularExpression>

namespace {

/// A name as a formula has to spell it: in quotes, unless it is an identifier.
QString Spelled(QString name) {
  if (QRegularExpression(R"(\A(?!(and|or|not)\z)[A-Za-z_]\w*\z)").match(name).hasMatch())
    return name;
  return '"' + name.replace('\\', "\\\\").replace('"', "\\\"") + '"';
}

/// The numeric arrays and columns, with each vector followed by its components.
QStringList NamesOfArrays(vtkPVDataInformation* data) {
  QStringList names;
  for (const int association : {vtkDataObject::POINT, vtkDataObject::CELL, vtkDataObject::ROW}) {
    vtkPVDataSetAttributesInformation* arrays = data->GetAttributeInformation(association);
    for (int i = 0; i < arrays->GetNumberOfArrays(); ++i) {
      vtkPVArrayInformation* array = arrays->GetArrayInformation(i);
      if (!array || !array->GetName() || array->GetDataType() == VTK_STRING)
        continue;
      names << array->GetName();
      const int components = array->GetNumberOfComponents();
      for (int c = 0; c < components && (components == 2 || components == 3); ++c)
        names << array->GetName() + QString('_') + QChar('X' + c);
    }
  }
  return names;
}

/// Makes a menu's list as wide as its entries need, however narrow the panel is.
void FitList(QComboBox* menu) {
  constexpr int scrollBar = 30;
  menu->view()->setMinimumWidth(menu->view()->sizeHintForColumn(0) + scrollBar);
}

} // namespace

pqEddylineFormulaWidget::pqEddylineFormulaWidget(vtkSMProxy* proxy, vtkSMProperty* property,
                                                 QWidget* parent)
    : pqPropertyWidget(proxy, parent), Editor(new QPlainTextEdit(this)),
      Arrays(this->makeMenu("Arrays", "Arrays", &pqEddylineFormulaWidget::insertName)) {
  this->Editor->setObjectName("Editor");
  this->Editor->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  this->Editor->setLineWrapMode(QPlainTextEdit::NoWrap);
  this->Editor->setTabChangesFocus(true);
  this->Editor->setPlaceholderText("name = formula");
  this->Editor->setFixedHeight(10 * this->Editor->fontMetrics().lineSpacing());
  this->addPropertyLink(this->Editor, "plainText", SIGNAL(textChanged()), property);
  this->Editor->moveCursor(QTextCursor::End);

  QComboBox* functions =
      this->makeMenu("Functions", "Functions", &pqEddylineFormulaWidget::insertCall);
  QComboBox* ready = this->makeMenu("ReadyFormulas", "Add a ready formula",
                                    &pqEddylineFormulaWidget::appendFormula);
  for (unsigned i = 0; i < property->GetHints()->GetNumberOfNestedElements(); ++i) {
    vtkPVXMLElement* hint = property->GetHints()->GetNestedElement(i);
    const QString content = hint->GetCharacterData();
    if (qstrcmp(hint->GetName(), "Formula") == 0)
      ready->addItem(hint->GetAttribute("name"), content);
    if (qstrcmp(hint->GetName(), "Functions") == 0) {
      functions->insertSeparator(functions->count());
      for (const QString& call : content.split(';'))
        functions->addItem(call.trimmed(), call.trimmed().section('(', 0, 0));
    }
  }
  FitList(functions);

  pqServerManagerModel* model = pqApplicationCore::instance()->getServerManagerModel();
  this->Filter = model->findItem<pqPipelineFilter*>(proxy);
  connect(model, &pqServerManagerModel::dataUpdated, this, &pqEddylineFormulaWidget::listArrays);
  this->listArrays();

  this->setShowLabel(false);
  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(0, 0, 0, 0);
  grid->addWidget(this->Editor, 0, 0, 1, 2);
  grid->addWidget(this->Arrays, 1, 0);
  grid->addWidget(functions, 1, 1);
  grid->addWidget(ready, 2, 0, 1, 2);
}

QComboBox* pqEddylineFormulaWidget::makeMenu(const QString& name, const QString& title,
                                             void (pqEddylineFormulaWidget::*use)(const QString&)) {
  auto* menu = new QComboBox(this);
  menu->setObjectName(name);
  menu->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  menu->setMaxVisibleItems(25);
  menu->addItem(title);
  connect(menu, qOverload<int>(&QComboBox::activated), this, [this, menu, use](int row) {
    if (row > 0)
      (this->*use)(menu->itemData(row).toString());
    menu->setCurrentIndex(0);
    this->Editor->setFocus();
  });
  return menu;
}

void pqEddylineFormulaWidget::listArrays() {
  pqOutputPort* input = this->Filter ? this->Filter->getAnyInput() : nullptr;
  QStringList names = input ? NamesOfArrays(input->getDataInformation()) : QStringList();
  names << "x"
        << "y"
        << "z"
        << "time"
        << "pi";
  names.removeDuplicates();
  if (names == this->ArrayNames)
    return;
  this->ArrayNames = names;
  while (this->Arrays->count() > 1)
    this->Arrays->removeItem(1);
  for (const QString& name : names)
    this->Arrays->addItem(name, name);
  FitList(this->Arrays);
}

void pqEddylineFormulaWidget::insertName(const QString& name) {
  this->Editor->insertPlainText(Spelled(name));
}

void pqEddylineFormulaWidget::insertCall(const QString& function) {
  const QString argument = this->Editor->textCursor().selectedText();
  this->Editor->insertPlainText(function + '(' + argument + ')');
  if (argument.isEmpty())
    this->Editor->moveCursor(QTextCursor::Left);
}

void pqEddylineFormulaWidget::appendFormula(const QString& formula) {
  if (formula.contains("_u") && !this->Editor->toPlainText().contains("_u ="))
    this->Editor->appendPlainText(this->velocityLine());
  this->Editor->appendPlainText(formula);
}

QString pqEddylineFormulaWidget::velocityLine() const {
  QStringList names;
  for (const std::string& name : eddyline::VelocityAt(this->Filter->getAnyInput()).names)
    names << Spelled(QString::fromStdString(name));
  return "_u = " + (names.size() > 1 ? "vector(" + names.join(", ") + ")"
                                     : names.value(0, "velocity  # Your array."));
}
